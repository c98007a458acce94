//! Sells a mug, and takes it back.

mod payments;
mod shop;

use shop::{Item, Shop, ShopError};
use std::sync::Arc;

fn main() -> Result<(), ShopError> {
    let mut shop = Shop::new(Arc::new(payments::Cash));
    shop.restock(Item::Mug, 3);
    shop.restock(Item::Teapot, 1);

    let unwanted = shop.place(Item::Teapot, 1)?;
    shop.cancel(unwanted)?;

    let order = shop.place(Item::Mug, 1)?;
    shop.pay(order)?;
    shop.ship(order)?;
    shop.refund(order, 200)?;
    println!("{:?}", shop.order(order));
    println!(
        "{} mugs are left, and {} orders are open",
        shop.in_stock(Item::Mug),
        shop.open_orders()
    );
    Ok(())
}
