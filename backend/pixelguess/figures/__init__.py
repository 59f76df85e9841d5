"""Every figure, and the routes that serve them. `declaring` says how to add one."""
