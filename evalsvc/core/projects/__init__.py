"""Projects, their members, and the invitations that bring in more."""
