"""Did the known author write the questioned text?"""
