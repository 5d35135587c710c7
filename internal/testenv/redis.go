package testenv

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// RedisServer is a real Redis on loopback that keeps nothing on disk.
type RedisServer struct {
	URL string

	t    testing.TB
	port string
	cmd  *exec.Cmd
}

// Redis starts a server, which is killed when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &RedisServer{t: t, URL: "redis://" + listener.Addr().String()}
	_, s.port, _ = strings.Cut(listener.Addr().String(), ":")
	listener.Close()
	t.Cleanup(s.Kill)
	s.Start()
	return s
}

// Start starts the server again after Kill, empty, and returns once it takes connections.
func (s *RedisServer) Start() {
	s.t.Helper()
	s.cmd = exec.Command(Program(s.t, "redis-server"), "--bind", "127.0.0.1", "--port", s.port, "--save", "", "--dir", s.t.TempDir())
	log, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
	}
	s.t.Fatal("redis-server did not start")
}

// Kill ends the server at once.
func (s *RedisServer) Kill() {
	if s.cmd != nil && s.cmd.Process != nil && s.cmd.ProcessState == nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
	}
}
