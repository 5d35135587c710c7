package main

// RedisFlags name the queue between the bot and its workers.
type RedisFlags struct {
	RedisURL string `name:"redis-url" env:"REDIS_URL,TRIALBOT_REDIS_URL" help:"Redis server that carries jobs to workers, as redis://HOST:PORT (default: none; the bot does the jobs itself)." placeholder:"URL" secret:""`
}

type workerCmd struct {
	RedisFlags
}
