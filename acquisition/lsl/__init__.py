"""Lab Streaming Layer: finding streams, reading them, their time stamps, and our own outlets."""
