package machineconfig

import (
	"cmp"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
)

// Comparison is how a node's config stands to the one that its cluster folder renders.
type Comparison struct {
	// Wanted is the rendered config with the node's own versions of Kubernetes, which only an upgrade of Kubernetes may move.
	Wanted *document.Config
	// Differs is set if the node needs Wanted. The install image alone is no reason: a running node never reads it.
	Differs bool
	// Behind is set if a component is not on the folder's Kubernetes, and Unpinned if the node leaves its version to Talos.
	Behind, Unpinned bool
	// Overridden names the images that a patch keeps from following the folder's Kubernetes.
	Overridden []string
}

// CompareRendered compares a node's config with the one rendered for a version of Kubernetes.
// Running is the version of the node's kubelet, or zero if that is not known.
func CompareRendered(live, rendered *document.Config, kubernetes, running version.Version) (c Comparison, err error) {
	c.Wanted = rendered
	idle := []document.Setting{InstallImage}

	for _, component := range Components {
		if !component.RunsOn(rendered) {
			idle = append(idle, component.Image)
		} else if err := c.keepVersion(component, live, kubernetes, cmp.Or(running, kubernetes)); err != nil {
			return c, err
		}
	}

	wanted := c.Wanted
	for _, setting := range idle {
		live, wanted = setting.Unset(live), setting.Unset(wanted)
	}

	c.Differs = !document.Equal(live, wanted)

	return c, nil
}

func (c *Comparison) keepVersion(component Component, live *document.Config, kubernetes, running version.Version) (err error) {
	has, image := component.Image.Get(live), component.Image.Get(c.Wanted)
	on := version.OfImage(has)

	if has == "" {
		on = running
	}

	switch {
	case version.OfImage(image) != kubernetes:
		c.Overridden = append(c.Overridden, component.Image.In(c.Wanted))

		return nil
	case has == "" && image == component.Retag("", kubernetes):
		c.Wanted, c.Unpinned = component.Image.Unset(c.Wanted), true
	case !on.IsZero():
		c.Wanted, err = component.Image.Set(c.Wanted, sameOrRetagged(component, has, image, on))
	}

	c.Behind = c.Behind || !on.IsZero() && on != kubernetes

	return err
}

// sameOrRetagged keeps an image that an upgrade would turn into the wanted one, with its digest if it has one.
func sameOrRetagged(component Component, has, wanted string, on version.Version) string {
	if has != "" && component.Retag(has, version.OfImage(wanted)) == wanted {
		return has
	}

	return component.Retag(wanted, on)
}
