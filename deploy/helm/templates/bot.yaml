{{- $bot := list . "bot" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "trialbot.name" $bot }}
spec:
  replicas: 1 # one process owns the state
  serviceName: {{ include "trialbot.name" $bot }}
  selector:
    matchLabels: {{- include "trialbot.labels" $bot | nindent 6 }}
  template:
    metadata:
      labels: {{- include "trialbot.labels" $bot | nindent 8 }}
    spec:
      {{- include "trialbot.pod" $bot | nindent 6 }}
          args: [serve, "--listen=:8080"{{ if .Values.metrics }}, "--metrics-listen=:9090"{{ end }}]
          envFrom:
            - secretRef: { name: {{ required "set secret to the name of a Secret with Slack's or Teams' credentials" .Values.secret | quote }} }
          resources: {{ toJson .Values.resources }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- if .Values.metrics }}
            - { name: metrics, containerPort: 9090 }
            {{- end }}
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 900 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
  volumeClaimTemplates:
    - metadata: { name: state }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.state.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote .Values.state.size }} }
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "trialbot.name" $bot }}
spec:
  selector: {{- include "trialbot.labels" $bot | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
