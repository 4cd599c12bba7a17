"""What all chat platforms share: the bot, its messages and their delivery."""
