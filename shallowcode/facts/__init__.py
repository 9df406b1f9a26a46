"""What a text mentions, and where: section 3 of the paper."""
