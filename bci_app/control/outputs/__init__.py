"""Where commands go: LSL, OSC and the keyboard. Each is off until it is chosen."""
