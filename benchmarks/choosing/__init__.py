"""An emulation of choosing, spelling and waking, from real trials that the decoder had not seen."""
