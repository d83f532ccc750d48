"""The search of an attention decoder, such as that of Whisper."""
