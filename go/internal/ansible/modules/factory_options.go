package modules

import (
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/factory"
	"daytwo.talos/internal/config/schematic"
)

// factoryAccessOptions are how the controller reaches a private Image Factory.
type factoryAccessOptions struct {
	FactoryURL      string `option:"factory_url" added:"0.2.0" doc:"Where the controller reaches the factory's API, if the C(factory) only mirrors its images."`
	FactoryCA       string `option:"factory_ca" added:"0.2.0" doc:"Certificates in PEM to trust for the factory's API, besides the system's. Read a file with the C(file) lookup."`
	FactoryUsername string `option:"factory_username" added:"0.2.0" doc:"The user of a factory with authentication. Nodes take their own credentials from their configs."`
	FactoryPassword string `option:"factory_password" added:"0.2.0" secret:"true" doc:"That user's password, or with no user a bearer token. It needs a C(factory) or O(factory_url)."`
}

// factoryAccess takes the option factory, since a password goes only to an address that the operator gave.
func (o factoryAccessOptions) factoryAccess(address string) (factory.Access, error) {
	access := factory.Access{CA: []byte(o.FactoryCA), Username: o.FactoryUsername, Password: o.FactoryPassword}

	if o.FactoryURL != "" {
		parsed, err := schematic.ParseFactory(o.FactoryURL)
		if err != nil {
			return access, finding.Failf(finding.InvalidArgument, "factory_url: %w", err)
		}

		access.URL = parsed.URL
	}

	if o.FactoryPassword != "" && text.Unquote(address) == "" && access.URL == "" {
		return access, finding.Failf(finding.InvalidArgument, "factory_password needs factory or factory_url, which says where it may be sent")
	}

	_, err := factory.New("", access)

	return access, err
}
