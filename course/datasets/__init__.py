"""The tables that come with the course."""
