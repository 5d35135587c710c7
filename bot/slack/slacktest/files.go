package slacktest

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
)

// File is an uploaded file.
type File struct {
	ID, Name, Title, AltText string
	Data                     []byte

	size   int
	shared bool
}

func (s *Server) beginUpload(a args) (object, *failure) {
	size, _ := strconv.Atoi(a["length"])
	switch {
	case a["filename"] == "" || size <= 0:
		return nil, refuse("invalid_arguments", "a file needs a name and a length")
	case size > 1<<30:
		return nil, refuse("file_upload_size_restricted", "%d bytes", size)
	case length(a["alt_txt"]) > 1000:
		return nil, refuse("alt_txt_too_large", "%d characters", length(a["alt_txt"]))
	}
	f := &File{ID: s.newID("F"), Name: a["filename"], AltText: a["alt_txt"], size: size}
	s.uploads[f.ID] = f
	return object{"file_id": f.ID, "upload_url": s.web.URL + "/upload/" + f.ID}, nil
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	body := io.Reader(r.Body)
	if part, _, err := r.FormFile("file"); err == nil {
		defer part.Close()
		body = part
	}
	data, err := io.ReadAll(body)
	if fault := s.nextFault("upload", ""); fault.Status != 0 || err != nil {
		w.WriteHeader(max(fault.Status, http.StatusBadRequest))
		return
	}
	var failed *failure
	s.change(func() {
		if f := s.uploads[r.PathValue("id")]; f == nil || f.shared || f.size != len(data) {
			failed = refuse("bad_upload", "%d bytes match no upload that is under way", len(data))
		} else {
			f.Data = data
		}
	})
	if failed != nil {
		s.record("upload", failed)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, "OK - "+strconv.Itoa(len(data)))
}

func (s *Server) completeUpload(a args) (object, *failure) {
	var files []struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	if err := json.Unmarshal([]byte(a["files"]), &files); err != nil || len(files) != 1 {
		return nil, refuse("invalid_arguments", "the double completes one file at a time")
	}
	f := s.uploads[files[0].ID]
	switch {
	case f == nil || f.Data == nil:
		return nil, refuse("file_not_found", "its bytes were never sent")
	case f.shared:
		return nil, &failure{code: "file_not_found"} // an upload completes once
	}
	if failed := s.place(a["channel_id"], a["thread_ts"]); failed != nil {
		return nil, failed
	}
	f.shared, f.Title = true, files[0].Title
	m := &Message{Channel: a["channel_id"], Thread: a["thread_ts"], User: BotUser, Text: a["initial_comment"], Markup: true, File: f}
	s.add(m)
	s.echo(*m)
	return object{"files": files}, nil
}
