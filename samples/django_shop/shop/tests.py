from decimal import Decimal

from django.test import TransactionTestCase

from shop.models import Product, import_products


class Import(TransactionTestCase):  # A TestCase never commits, so the load would not see its rows.
    def test_a_new_price_leaves_the_stock_alone(self) -> None:
        Product.objects.create(sku="MUG", price=5, stock=7)
        import_products([{"sku": "MUG", "price": Decimal("5.50")}, {"sku": "PIN", "price": 1}])
        rows = Product.objects.order_by("changed", "sku").values_list("sku", "price", "stock")
        self.assertEqual(list(rows), [("MUG", Decimal("5.50"), 7), ("PIN", 1, 0)])
