package workers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Each entry of a stream has two fields: "ticket", then "body", which is JSON.
const (
	jobStream    = "{trialbot}:jobs"
	resultStream = "{trialbot}:results"
	deadStream   = "{trialbot}:dead"
	workerGroup  = "workers"

	deadLetters = 1000        // the most that deadStream keeps
	blockFor    = time.Second // a blocked read does not notice that its context has ended
)

// silenceRedis stops go-redis from printing each failed dial: the callers log an outage once.
var silenceRedis = sync.OnceFunc(logging.Disable)

func dial(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's error may repeat the password.
		return nil, errors.New("REDIS_URL is not a Redis address; write it as redis://[USER:PASSWORD@]HOST:PORT[/DB], or rediss:// for TLS")
	}
	options.MaxRetries = -1 // the loops retry, and a repeated XADD would only double the work
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	silenceRedis()
	return redis.NewClient(options), nil
}

func entry(stream string, id ticket, body any) *redis.XAddArgs {
	text, _ := json.Marshal(body) // tasks and results are plain data
	return &redis.XAddArgs{Stream: stream, Values: []any{"ticket", id.String(), "body", text}}
}

func decode(m redis.XMessage, body any) (ticket, error) {
	id, _ := m.Values["ticket"].(string)
	text, _ := m.Values["body"].(string)
	if err := json.Unmarshal([]byte(text), body); err != nil {
		return parseTicket(id), fmt.Errorf("unreadable message in Redis: %w; run the same release in the bot and its workers", err)
	}
	return parseTicket(id), nil
}

// redisQueue is the bot's end of the streams. One bot reads the results, so they need no group.
type redisQueue struct{ client *redis.Client }

func (q redisQueue) run(ctx context.Context) {
	<-ctx.Done()
	_ = q.client.Close() // also ends a blocked read
}

// ticketsScript looks at both streams at one instant, since a worker moves a ticket between them,
// and leaves the bodies in Redis.
const ticketsScript = `
local tickets = {}
for _, stream in ipairs(KEYS) do
	for _, entry in ipairs(redis.call('XRANGE', stream, '-', '+')) do
		tickets[#tickets + 1] = entry[2][2]
	end
end
return tickets`

func (q redisQueue) held(ctx context.Context) (map[ticket]bool, error) {
	tickets, err := q.client.Eval(ctx, ticketsScript, []string{jobStream, resultStream}).StringSlice()
	held := make(map[ticket]bool, len(tickets))
	for _, text := range tickets {
		held[parseTicket(text)] = true
	}
	return held, err
}

func (q redisQueue) send(ctx context.Context, id ticket, t *task) error {
	return q.client.XAdd(ctx, entry(jobStream, id, t)).Err()
}

func (q redisQueue) results(ctx context.Context) ([]result, error) {
	streams, err := q.client.XRead(ctx, &redis.XReadArgs{Streams: []string{resultStream, "0"}, Count: 16, Block: blockFor}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var results []result
	for _, m := range streams[0].Messages {
		r := result{entry: m.ID}
		if r.ticket, err = decode(m, &r); err != nil {
			r.Error = err.Error()
		}
		results = append(results, r)
	}
	return results, nil
}

func (q redisQueue) settle(ctx context.Context, r result, dead bool) error {
	_, err := q.client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		if dead {
			letter := entry(deadStream, r.ticket, result{Error: r.Error})
			letter.MaxLen = deadLetters
			tx.XAdd(ctx, letter)
		}
		return tx.XDel(ctx, resultStream, r.entry).Err()
	})
	return err
}

// workers counts the consumers that have lately asked for work, or said that they are at it.
func (q redisQueue) workers(ctx context.Context) (int, error) {
	consumers, err := q.client.XInfoConsumers(ctx, jobStream, workerGroup).Result()
	if noGroup(err) {
		return 0, nil
	}
	n := 0
	for _, c := range consumers {
		if c.Idle < defaultReclaim {
			n++
		}
	}
	return n, err
}

// noGroup reports whether err says that no worker has joined since Redis was last empty.
func noGroup(err error) bool {
	return err != nil && (redis.HasErrorPrefix(err, "NOGROUP") || redis.HasErrorPrefix(err, "UNBLOCKED") ||
		strings.Contains(err.Error(), "no such key"))
}
