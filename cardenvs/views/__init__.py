"""What the games' views share: what a viewer sees, in words, in pictures and in the browser."""
