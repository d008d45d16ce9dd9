"""What a question asks to have calculated, read by rules."""
