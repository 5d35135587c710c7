{{- $name := include "trialbot.name" (list . "bot") -}}
{{- with .Values.ingress }}
{{- if .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range list "/teams" "/slack" }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service: { name: {{ $name }}, port: { name: http } }
          {{- end }}
{{- end }}
{{- end }}
