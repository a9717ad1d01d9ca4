"""The Language Server Protocol itself: the connection, the client's abilities, positions and markup."""
