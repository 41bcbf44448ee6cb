package tui

// canDraw holds for any console since Windows 10, which Go needs anyway.
func canDraw() bool { return true }
