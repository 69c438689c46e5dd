package document

import "strings"

// Setting is a value that a later Talos moved from the main document into one of its own.
type Setting struct {
	// Main is its path in the v1alpha1 document.
	Main string
	// Kind and Path are where it is in a config that has a document of that kind.
	Kind, Path string
}

func (s Setting) in(config *Config) (kind, path string) {
	if config.Has(s.Kind) {
		return s.Kind, s.Path
	}

	return V1Alpha1, s.Main
}

// IsAt reports whether a place is the setting's, in either form.
func (s Setting) IsAt(place Place) bool {
	return place.String() == s.Main || place.String() == s.Kind+":"+s.Path
}

// In names the setting as a change to this config would.
func (s Setting) In(config *Config) string {
	if config.Has(s.Kind) {
		return s.Kind + ":" + s.Path
	}

	return s.Main
}

// Get is the setting's value, or empty.
func (s Setting) Get(config *Config) string {
	return config.Get(s.in(config))
}

// Decode reads the setting into a variable, and leaves it alone if there is none.
func (s Setting) Decode(config *Config, into any) error {
	kind, path := s.in(config)

	return config.Decode(kind, path, into)
}

// Set returns the config with the value, in whichever form the config uses.
func (s Setting) Set(config *Config, value string) (*Config, error) {
	kind, path := s.in(config)

	return config.Set(kind, path, value)
}

// Unset returns the config without the setting, and without the sections that only it was in.
func (s Setting) Unset(config *Config) *Config {
	kind, path := s.in(config)
	if config.Get(kind, path) == "" {
		return config
	}

	roots, keys := config.Roots(), strings.Split(path, ".")
	root := roots[config.index(kind)]

	for depth := len(keys) - 1; depth >= 0; depth-- {
		parent := Child(root, keys[:depth]...)
		Remove(parent, keys[depth])

		if len(parent.Content) > 0 {
			break
		}
	}

	return New(roots...)
}
