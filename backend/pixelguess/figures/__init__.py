"""Every figure, and the routes that serve them."""
