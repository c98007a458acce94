//! The methods of the standard traits that an operator calls.

use syn::{BinOp, UnOp};

pub fn unary(operator: UnOp) -> &'static [&'static str] {
    match operator {
        UnOp::Deref(_) => &["deref", "deref_mut"],
        UnOp::Not(_) => &["not"],
        _ => &["neg"],
    }
}

pub fn binary(operator: BinOp) -> &'static [&'static str] {
    match operator {
        BinOp::Add(_) => &["add"],
        BinOp::Sub(_) => &["sub"],
        BinOp::Mul(_) => &["mul"],
        BinOp::Div(_) => &["div"],
        BinOp::Rem(_) => &["rem"],
        BinOp::BitAnd(_) => &["bitand"],
        BinOp::BitOr(_) => &["bitor"],
        BinOp::BitXor(_) => &["bitxor"],
        BinOp::Shl(_) => &["shl"],
        BinOp::Shr(_) => &["shr"],
        BinOp::AddAssign(_) => &["add_assign"],
        BinOp::SubAssign(_) => &["sub_assign"],
        BinOp::MulAssign(_) => &["mul_assign"],
        BinOp::DivAssign(_) => &["div_assign"],
        BinOp::RemAssign(_) => &["rem_assign"],
        BinOp::BitAndAssign(_) => &["bitand_assign"],
        BinOp::BitOrAssign(_) => &["bitor_assign"],
        BinOp::BitXorAssign(_) => &["bitxor_assign"],
        BinOp::ShlAssign(_) => &["shl_assign"],
        BinOp::ShrAssign(_) => &["shr_assign"],
        BinOp::Eq(_) | BinOp::Ne(_) => &["eq"],
        BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => &["partial_cmp"],
        _ => &[],
    }
}
