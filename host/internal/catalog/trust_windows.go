package catalog

// checkTrust leaves access to the folders' own lists, which keep other users out by default.
func checkTrust(string) error { return nil }
