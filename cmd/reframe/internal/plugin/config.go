package plugin

import (
	"slices"

	"github.com/reframe/reframe/config"
)

// alwaysSent are the framework keys with no default that protocol 1 sends as null when they are not set.
var alwaysSent = []string{
	"OrchestratorQueueName", "OrchestratorQueueFolder", "logF_BusinessProcessName", "InputFile", "InputSheet", "KeyColumn",
	"Batch", "HiddenRows", "TotalsRows", "DateOrder", "DecimalMark", "LogFolder", "ConfigSheets",
}

// configFor is Config as a plugin gets it. Any other framework key that has no value is left out, so that a
// plugin with an optional setting of the same name, such as Inbox, still falls back on its own default.
func configFor(c *config.Config) map[string]any {
	values := c.Values(true)
	for name, unset := range (&config.Config{}).Values(true) {
		if v := values[name]; (v == nil || v == "") && v == unset && !slices.Contains(alwaysSent, name) {
			delete(values, name)
		}
	}
	return values
}
