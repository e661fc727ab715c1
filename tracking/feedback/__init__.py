"""End users' thumbs, which become the metric `user_feedback`."""
