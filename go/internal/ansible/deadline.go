package ansible

import (
	"reflect"
	"strings"
	"time"
)

// deadlineOf is how long a module may run, or zero for no limit. A timeout that the user gave is kept to.
// The default one grows by the waits that they set inside it, so that it never cuts one of those short.
func deadlineOf(opts any, given map[string]bool) time.Duration {
	timeout, _ := timeoutOf(opts)
	if timeout == 0 {
		return 0
	}

	// A pause that the user asked for is not time spent waiting.
	if pausing, ok := opts.(interface{ ExtraTime() time.Duration }); ok {
		timeout += pausing.ExtraTime()
	}

	if given["timeout"] {
		return timeout
	}

	value := reflect.ValueOf(opts).Elem()

	waits, unlimited := givenWaits("", value, given)
	if unlimited {
		return 0
	}

	// The nodes may go one after another, each with all of the waits.
	if nodes, found := findOption(optionsOf(value.Type()), "nodes"); found && nodes.Type.Kind() == reflect.Slice {
		waits *= time.Duration(max(1, value.FieldByIndex(nodes.index).Len()))
	}

	return timeout + waits
}

// givenWaits adds up the durations that the user set and whose names say that they bound a wait.
func givenWaits(prefix string, options reflect.Value, given map[string]bool) (total time.Duration, unlimited bool) {
	for _, option := range optionsOf(options.Type()) {
		path, field := prefix+option.Name, reflect.Indirect(options.FieldByIndex(option.index))

		switch {
		case !given[path]:
		case field.Kind() == reflect.Struct:
			inner, innerUnlimited := givenWaits(path+".", field, given)
			total, unlimited = total+inner, unlimited || innerUnlimited
		case field.IsValid() && field.Type() == durationType && boundsWait(option.Name):
			total += time.Duration(field.Int())
			// As in kubernetes.core, this one is zero for a drain with no limit.
			unlimited = unlimited || option.Name == "wait_timeout" && field.IsZero()
		}
	}

	return total, unlimited
}

func boundsWait(name string) bool {
	return name == "soak" || name != "connect_timeout" && (strings.HasSuffix(name, "_timeout") || strings.HasSuffix(name, "_wait"))
}

func timeoutOf(opts any) (time.Duration, bool) {
	value := reflect.ValueOf(opts).Elem()

	option, ok := findOption(optionsOf(value.Type()), "timeout")
	if !ok || option.Type != durationType {
		return 0, false
	}

	return time.Duration(value.FieldByIndex(option.index).Int()), true
}
