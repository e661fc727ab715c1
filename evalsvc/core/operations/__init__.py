"""What an operator sees of the service's health."""
