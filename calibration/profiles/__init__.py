"""One person's decoder: the profile, its file, its migrations and the store."""
