"""What the service does. Transactions start here."""
