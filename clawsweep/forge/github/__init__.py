"""The GitHub client, which reviews and the bot share."""
