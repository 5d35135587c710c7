package workers

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// CheckRedis says whether the server at url can carry the queue. It returns a line on what it found,
// or an error that names the cause and the cure. It writes nothing.
func CheckRedis(ctx context.Context, url string) (string, error) {
	client, err := dial(url)
	if err != nil {
		return "", err
	}
	defer client.Close()
	if _, err := (redisQueue{client}).held(ctx); err != nil {
		return "", fmt.Errorf("cannot read the queue (%w); start Redis, and check the address and password in REDIS_URL", err)
	}
	info := client.InfoMap(ctx)
	version, policy := info.Item("Server", "redis_version"), info.Item("Memory", "maxmemory_policy")
	major, _ := strconv.Atoi(strings.Split(version, ".")[0])
	switch {
	case version == "":
		return "reachable; it keeps its version and settings to itself", nil
	case major < 7:
		return "", fmt.Errorf("the server is Redis %s; use 7.0 or later", version)
	case strings.HasPrefix(policy, "allkeys"):
		return "", fmt.Errorf("the server may evict the queue (%s); set maxmemory-policy noeviction", policy)
	case info.Item("Persistence", "aof_enabled") != "1":
		return "version " + version + ", without appendonly: after a restart of Redis the bot sends its jobs again", nil
	}
	return "version " + version + ", with persistence", nil
}
