"""Results in forms that can leave the app."""
