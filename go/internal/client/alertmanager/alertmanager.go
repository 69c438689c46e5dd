// Package alertmanager lists, writes and ends silences.
package alertmanager

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"daytwo.talos/internal/client/webhook"
)

// Matcher is a condition on a label.
type Matcher struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	IsRegex bool   `json:"isRegex"`
}

// Silence is as in the API.
type Silence struct {
	ID        string    `json:"id,omitempty"`
	Matchers  []Matcher `json:"matchers"`
	StartsAt  time.Time `json:"startsAt"`
	EndsAt    time.Time `json:"endsAt"`
	CreatedBy string    `json:"createdBy"`
	Comment   string    `json:"comment"`
}

// Client is one Alertmanager, or one of a cluster of them.
type Client struct{ webhook.Service }

// Silences lists those that have not expired.
func (c Client) Silences(ctx context.Context) (silences []Silence, err error) {
	var listed []struct {
		Silence

		Status struct{ State string }
	}

	err = c.Call(ctx, http.MethodGet, "api/v2/silences", nil, &listed)

	for _, each := range listed {
		if each.Status.State != "expired" {
			silences = append(silences, each.Silence)
		}
	}

	return silences, err
}

// Put makes a silence, or extends the one with its ID. If that one has expired, or starts at another time, the ID is a new one.
func (c Client) Put(ctx context.Context, silence Silence) (id string, err error) {
	var reply struct{ SilenceID string }

	err = c.Call(ctx, http.MethodPost, "api/v2/silences", silence, &reply)

	return reply.SilenceID, err
}

// Expire ends a silence.
func (c Client) Expire(ctx context.Context, id string) error {
	return c.Call(ctx, http.MethodDelete, "api/v2/silence/"+url.PathEscape(id), nil, nil)
}
