"""How much a text has to do with a topic, from 0 to 1. Each text is judged alone."""
