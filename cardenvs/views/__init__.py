"""What the games' views share: wording, drawing, and the protocol of the browser table."""
