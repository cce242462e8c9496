INSTALLED_APPS = ["shop"]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": "shop.db",
        "TEST": {"NAME": "test_shop.db"},  # By default it would be in memory, where no other process can reach it.
    }
}
