"""The user's model: a server with OpenAI's API, or a Python function."""
