package teams

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"trialbot/bot"
)

// Post implements bot.Platform.
func (a *Adapter) Post(ctx context.Context, to bot.Place, r bot.Reply) (bot.Posted, error) {
	return a.post(ctx, to, replyCard(r, answerID, ""))
}

// Update implements bot.Platform.
func (a *Adapter) Update(ctx context.Context, message bot.Posted, r bot.Reply) error {
	return a.update(ctx, message, replyCard(r, answerID, ""))
}

// Whisper implements bot.Platform.
func (a *Adapter) Whisper(ctx context.Context, at bot.Place, user string, r bot.Reply) error {
	return a.whisper(ctx, at, user, a.noticeCard(at, user, r))
}

func (a *Adapter) noticeCard(at bot.Place, user string, r bot.Reply) card {
	return replyCard(r, noticeID, a.origin(at, user))
}

// whisper posts c in the user's personal chat. If Teams refuses that, it says so at the place, but
// never shows c there.
func (a *Adapter) whisper(ctx context.Context, at bot.Place, user string, c card) error {
	chat, err := a.personalChat(ctx, at, user)
	if err == nil {
		_, err = a.post(ctx, chat, c)
	}
	if errors.Is(err, bot.ErrUndeliverable) {
		return errors.Join(err, a.pointToChat(ctx, at, unreachable))
	}
	return err
}

// tell is whisper with retries. It reports whether c arrived.
func (a *Adapter) tell(at bot.Place, user string, c card) bool {
	return a.conn.Retry(func(ctx context.Context) error { return a.whisper(ctx, at, user, c) }) == nil
}

// pointToChat posts a line about the personal chat at a place, unless that is the chat.
func (a *Adapter) pointToChat(ctx context.Context, at bot.Place, line string) (err error) {
	if !at.Personal {
		_, err = a.post(ctx, at, replyCard(bot.Reply{Footer: line}, noticeID, ""))
	}
	return err
}

// personalChat opens the user's chat with the bot, or finds the one that there is.
func (a *Adapter) personalChat(ctx context.Context, at bot.Place, user string) (bot.Place, error) {
	if at.Personal {
		return at, nil
	}
	var created struct{ ID string }
	err := a.call(ctx, http.MethodPost, at.Address, "", object{
		"isGroup": false, "bot": object{"id": "28:" + a.config.AppID}, "members": []object{{"id": a.memberID(user)}},
		"tenantId": a.config.TenantID, "channelData": object{"tenant": object{"id": a.config.TenantID}},
	}, &created)
	if err == nil && created.ID == "" {
		err = fmt.Errorf("%w: the personal chat has no ID", bot.ErrUndeliverable)
	}
	return bot.Place{Channel: created.ID, Thread: chatThread, Personal: true, Address: at.Address}, err
}

// root is the message that starts a place's thread, if it has one.
func root(at bot.Place) string {
	if at.Thread == chatThread {
		return ""
	}
	return at.Thread
}

func conversation(at bot.Place) string {
	if root(at) == "" {
		return at.Channel
	}
	return at.Channel + threadMark + at.Thread
}

func (a *Adapter) post(ctx context.Context, to bot.Place, c card) (posted bot.Posted, err error) {
	err = c.send(func(message object) error {
		posted.ID, err = a.postActivity(ctx, to, message)
		return err
	})
	if to.Thread == "" {
		if to.Thread = posted.ID; strings.HasSuffix(to.Channel, "@thread.v2") { // a group chat
			to.Thread = chatThread
		}
	}
	posted.Place = to
	return posted, err
}

func (a *Adapter) postActivity(ctx context.Context, to bot.Place, message object) (id string, err error) {
	var created struct{ ID string }
	err = a.call(ctx, http.MethodPost, to.Address, pathOf(conversation(to), "activities", root(to)), message, &created)
	return created.ID, err
}

func (a *Adapter) update(ctx context.Context, m bot.Posted, c card) error {
	if m.ID == "" {
		return fmt.Errorf("%w: the message has no ID", bot.ErrUndeliverable)
	}
	return c.send(func(message object) error {
		message["id"] = m.ID
		return a.call(ctx, http.MethodPut, m.Place.Address, pathOf(conversation(m.Place), "activities", m.ID), message, nil)
	})
}

// send delivers c, and a smaller drawing of it if Teams finds the first too large.
func (c card) send(deliver func(message object) error) error {
	err := deliver(c.message(fullSize))
	if refusedWith(err, http.StatusRequestEntityTooLarge) {
		return deliver(c.message(smallSize))
	}
	return err
}
