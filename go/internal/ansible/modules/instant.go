package modules

import (
	"fmt"
	"strings"
	"time"
)

// instant is a time given as an option.
type instant time.Time

func (i *instant) UnmarshalText(text []byte) error {
	// YAML makes an unquoted time an object, which Ansible may print with a space.
	parsed, err := time.Parse(time.RFC3339, strings.Replace(string(text), " ", "T", 1))
	if err != nil {
		return fmt.Errorf("%q is not a time with its zone, such as 2030-01-31T22:00:00Z", text)
	}

	*i = instant(parsed)

	return nil
}
