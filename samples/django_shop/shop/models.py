from collections.abc import Iterable, Mapping

import upsert
from django.db import connection, models


class Product(models.Model):
    sku = models.CharField(max_length=20, unique=True)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.IntegerField(db_default=0)
    changed = models.DateTimeField(auto_now=True)


def import_products(records: Iterable[Mapping[str, object]]) -> upsert.Report:
    return upsert.load(records, db=connection.settings_dict, table=Product._meta.db_table, key="sku", stamp="changed")
