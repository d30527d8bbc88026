"""The API's routes, a module for each resource. They translate to and from the store, and hold no logic."""
