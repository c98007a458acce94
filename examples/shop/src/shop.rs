//! Stock, and orders from the moment that they are placed.

use crate::payments::Gateway;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Mug,
    Teapot,
}

impl Item {
    fn cents(self) -> u32 {
        match self {
            Self::Mug => 800,
            Self::Teapot => 2_500,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OrderId(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Placed,
    Paid,
    Shipped,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Order {
    item: Item,
    quantity: u8,
    status: Status,
    total: u32,
    refunded: u32,
}

#[derive(Debug, PartialEq)]
pub(crate) enum ShopError {
    OutOfStock,
    NoSuchOrder,
    NotNow(Status),
    Declined,
    RefundTooLarge,
}

pub(crate) struct Shop {
    gateway: Arc<dyn Gateway>,
    stock: BTreeMap<Item, u32>,
    orders: Vec<Order>,
    open_orders: usize,
}

impl Shop {
    pub(crate) fn new(gateway: Arc<dyn Gateway>) -> Self {
        Self { gateway, stock: BTreeMap::new(), orders: Vec::new(), open_orders: 0 }
    }

    pub(crate) fn restock(&mut self, item: Item, quantity: u8) {
        *self.stock.entry(item).or_default() += u32::from(quantity);
    }

    /// Takes the items out of stock, and keeps them for the customer.
    pub(crate) fn place(&mut self, item: Item, quantity: u8) -> Result<OrderId, ShopError> {
        let left = self.in_stock(item).checked_sub(quantity.into()).ok_or(ShopError::OutOfStock)?;
        self.stock.insert(item, left);
        let total = item.cents() * u32::from(quantity);
        self.orders.push(Order { item, quantity, status: Status::Placed, total, refunded: 0 });
        self.open_orders += 1;
        Ok(OrderId(self.orders.len() - 1))
    }

    pub(crate) fn pay(&mut self, id: OrderId) -> Result<(), ShopError> {
        let order = self.orders.get_mut(id.0).ok_or(ShopError::NoSuchOrder)?;
        if order.status != Status::Placed {
            return Err(ShopError::NotNow(order.status));
        }
        self.gateway.charge(order.total).map_err(|_| ShopError::Declined)?;
        order.status = Status::Paid;
        Ok(())
    }

    pub(crate) fn ship(&mut self, id: OrderId) -> Result<(), ShopError> {
        let order = self.orders.get_mut(id.0).ok_or(ShopError::NoSuchOrder)?;
        if order.status != Status::Paid {
            return Err(ShopError::NotNow(order.status));
        }
        order.status = Status::Shipped;
        self.open_orders -= 1;
        Ok(())
    }

    /// Puts the items of an unpaid order back into stock.
    pub(crate) fn cancel(&mut self, id: OrderId) -> Result<(), ShopError> {
        let order = self.orders.get_mut(id.0).ok_or(ShopError::NoSuchOrder)?;
        if matches!(order.status, Status::Paid | Status::Shipped) {
            return Err(ShopError::NotNow(order.status));
        }
        order.status = Status::Cancelled;
        *self.stock.entry(order.item).or_default() += u32::from(order.quantity);
        self.open_orders -= 1;
        Ok(())
    }

    /// Gives back part of what was paid for a shipped order.
    pub(crate) fn refund(&mut self, id: OrderId, cents: u32) -> Result<(), ShopError> {
        let order = self.orders.get_mut(id.0).ok_or(ShopError::NoSuchOrder)?;
        if order.status != Status::Shipped {
            return Err(ShopError::NotNow(order.status));
        }
        if cents > order.total - order.refunded {
            return Err(ShopError::RefundTooLarge);
        }
        order.refunded += cents;
        Ok(())
    }

    pub(crate) fn order(&self, id: OrderId) -> Option<&Order> {
        self.orders.get(id.0)
    }

    pub(crate) fn in_stock(&self, item: Item) -> u32 {
        self.stock.get(&item).copied().unwrap_or(0)
    }

    pub(crate) fn open_orders(&self) -> usize {
        self.open_orders
    }
}
