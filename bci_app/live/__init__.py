"""The live loop, its modes and messages, and the process that it runs in."""
