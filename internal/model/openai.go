package model

import (
	"context"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
)

func newOpenAI(c Config, web *http.Client) sender {
	config := openai.DefaultConfig(c.Key)
	config.BaseURL, config.HTTPClient = strings.TrimRight(c.URL, "/"), web
	sdk := openai.NewClientWithConfig(config)
	return func(ctx context.Context, r Request) (Reply, error) {
		response, err := sdk.CreateChatCompletion(ctx, openAIRequest(c.Model, r))
		if err != nil {
			return Reply{}, err
		}
		reply := Reply{PromptTokens: response.Usage.PromptTokens, ReplyTokens: response.Usage.CompletionTokens}
		if len(response.Choices) == 0 {
			return reply, &Error{Kind: Malformed}
		}
		switch choice := response.Choices[0]; {
		case choice.FinishReason == openai.FinishReasonLength:
			return reply, &Error{Kind: Truncated}
		case choice.FinishReason == openai.FinishReasonContentFilter, choice.Message.Refusal != "":
			return reply, &Error{Kind: Blocked}
		default:
			reply.Text = choice.Message.Content
			return reply, nil
		}
	}
}

func openAIRequest(model string, r Request) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model: model,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: r.System},
			{Role: openai.ChatMessageRoleUser, Content: r.User},
		},
		ResponseFormat: &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: r.Task, Schema: r.Schema, Strict: true},
		},
		MaxTokens:   replyTokens, //nolint:staticcheck // Ollama ignores its successor
		Temperature: 0.01,        // the library leaves out a 0, and servers divide by a smaller one
		Seed:        new(1),
	}
	if openai.NewReasoningValidator().Validate(request) != nil { // OpenAI's reasoning models refuse both
		request.MaxTokens, request.Temperature = 0, 0 //nolint:staticcheck // as above
		request.MaxCompletionTokens = 2 * replyTokens
	}
	return request
}
