"""A whole analysis in the one versioned format that addresses, stored links and files share."""
