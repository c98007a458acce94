//! Collects the features of one step.

/// Appends the features of one step to a table.
pub(super) struct FeatureRow<'s> {
    pub values: &'s mut Vec<i16>,
    /// Noted only once, so that the order of the features is written down in one place.
    pub are_categories: Option<&'s mut Vec<bool>>,
}

impl FeatureRow<'_> {
    pub fn write(&mut self, values: &[i16], are_categories: bool) {
        self.values.extend_from_slice(values);
        if let Some(all) = &mut self.are_categories {
            all.resize(all.len() + values.len(), are_categories);
        }
    }

    pub fn number(&mut self, number: i32) {
        self.write(&[number.clamp(i16::MIN.into(), i16::MAX.into()) as i16], false);
    }
}
