"""A shop of a dozen related tables, and what a night does to it, in SQL that PostgreSQL and MariaDB both take."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

_WORDS = "amber birch cedar delta ember fjord grove harbor island juniper kestrel lagoon meadow north orchard".split()
_SPARED = 200  # A night deletes the ids that are multiples of this, so no row refers to one.

Maker = Callable[[random.Random], object]
Column = tuple[str, Maker]  # its type, and what makes a value


def _words(fewest: int, most: int) -> Column:
    return "varchar(200)", lambda chance: " ".join(chance.choices(_WORDS, k=chance.randint(fewest, most)))


def _time(chance: random.Random) -> str:
    n = chance.getrandbits(48)
    return f"2025-{n % 12 + 1:02}-{n % 28 + 1:02} {n % 23:02}:{n % 59:02}:{n % 53:02}.{n % 999_983:06}"


_NAME, _NOTE = _words(2, 3), _words(0, 12)
_CODE: Column = "varchar(32)", lambda chance: f"{chance.getrandbits(64):016x}"
_MONEY: Column = "decimal(12,2)", lambda chance: f"{chance.random() * 500:.2f}"
_COUNT: Column = "int", lambda chance: chance.getrandbits(4)
_FLAG: Column = "boolean", lambda chance: chance.getrandbits(1)
_TIME: Column = "{time}", _time


@dataclass(frozen=True)
class ShopTable:
    name: str
    share: float  # of all the rows
    own: dict[str, Column]
    parents: list["ShopTable"] = field(default_factory=list)

    def rows(self, all_rows: int) -> int:
        return max(2, round(self.share * all_rows))

    @property
    def is_large(self) -> bool:
        return self.share > 0.01

    @property
    def columns(self) -> dict[str, Column]:
        return self.own | {"revision": _COUNT, "created_at": _TIME, "updated_at": _TIME}

    @property
    def names(self) -> list[str]:
        return ["id", *(f"{parent.name}_id" for parent in self.parents), *self.columns]

    def definition(self, time_type: str) -> str:
        columns = [f"{parent.name}_id bigint not null" for parent in self.parents]
        columns += [f"{name} {kind.format(time=time_type)} not null" for name, (kind, _) in self.columns.items()]
        return f"create table {self.name}(id bigint primary key, {', '.join(columns)});"

    def constraints(self) -> str:
        return "".join(
            f"""create index {self.name}_{parent.name} on {self.name}({parent.name}_id);
                alter table {self.name} add foreign key ({parent.name}_id) references {parent.name}(id);"""
            for parent in self.parents
        )

    def lines(self, ids: range, all_rows: int) -> Iterator[str]:
        chance = random.Random(f"{self.name} {ids}")
        limits = [parent.rows(all_rows) for parent in self.parents]
        makers = [make for _, make in self.columns.values()]
        for own_id in ids:
            parents = (int(chance.random() * limit) + 1 for limit in limits)
            cells = [own_id, *(each - (each % _SPARED == 0) for each in parents), *(make(chance) for make in makers)]
            yield "\t".join(map(str, cells)) + "\n"


_COUNTRY = ShopTable("country", 0.0002, {"name": _NAME, "code": _CODE})
_CATEGORY = ShopTable("category", 0.0005, {"name": _NAME, "note": _NOTE})
_WAREHOUSE = ShopTable("warehouse", 0.0001, {"name": _NAME}, [_COUNTRY])
_CARRIER = ShopTable("carrier", 0.0002, {"name": _NAME, "active": _FLAG})
_SUPPLIER = ShopTable("supplier", 0.002, {"name": _NAME, "note": _NOTE}, [_COUNTRY])
_COUPON = ShopTable("coupon", 0.002, {"code": _CODE, "amount": _MONEY, "expires_at": _TIME})
_PRODUCT = ShopTable("product", 0.025, {"sku": _CODE, "name": _NAME, "note": _NOTE, "price": _MONEY}, [_CATEGORY])
_CUSTOMER = ShopTable("customer", 0.1, {"name": _NAME, "token": _CODE, "street": _NAME, "active": _FLAG}, [_COUNTRY])
_PURCHASE = ShopTable("purchase", 0.22, {"number": _CODE, "total": _MONEY, "note": _NOTE}, [_CUSTOMER])
_LINE = ShopTable("line", 0.4, {"title": _NAME, "quantity": _COUNT, "price": _MONEY}, [_PURCHASE, _PRODUCT])
_PAYMENT = ShopTable("payment", 0.15, {"receipt": _CODE, "amount": _MONEY, "paid_at": _TIME}, [_PURCHASE])
_SHIPMENT = ShopTable("shipment", 0.1, {"tracking": _CODE, "note": _NOTE}, [_PURCHASE, _CARRIER])

# Parents come before their children.
TABLES = [_COUNTRY, _CATEGORY, _WAREHOUSE, _CARRIER, _SUPPLIER, _COUPON, _PRODUCT, _CUSTOMER, _PURCHASE, _LINE,
          _PAYMENT, _SHIPMENT]


@dataclass(frozen=True)
class Shop:
    folder: Path
    rows: int
    time_type: str
    importing: Callable[[Path, str], str]  # the statement that reads a file of tab-separated lines into a table

    def _filling(self, table: ShopTable, ids: range) -> str:
        file = self.folder / f"shop-{self.rows}-{table.name}-{ids.start}.tsv"
        if not file.exists():
            draft = self.folder / "draft.tsv"
            with draft.open("w") as out:
                out.writelines(table.lines(ids, self.rows))
            draft.rename(file)
        return f"\n{self.importing(file, table.name)}\n"

    def yesterday(self) -> str:
        return "".join(
            table.definition(self.time_type) + self._filling(table, range(1, table.rows(self.rows) + 1))
            for table in TABLES
        )

    def night(self) -> str:
        """The large tables get 2% changed, 1% new and 0.5% deleted rows."""
        script = ""
        for table in (table for table in TABLES if table.is_large):
            last = table.rows(self.rows)
            script += f"""update {table.name} set revision = revision + 1, updated_at = '2026-01-01' where id % 50 = 1;
                delete from {table.name} where id % {_SPARED} = 0;"""
            script += self._filling(table, range(last + 1, last + 1 + last // 100))
        return script
