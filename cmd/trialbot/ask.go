package main

type askCmd struct {
	Question string `arg:"" optional:"" help:"The question."`
}
