"""Pages cut into chunks that fit the encoder, and digested into cards."""
