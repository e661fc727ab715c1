"""What happens to a request outside the API's views and the pages."""
