"""What a question asks for, read by rules and the financial vocabulary."""
