"""What to call next: a language model, or the built-in planner."""
