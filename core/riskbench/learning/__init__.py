"""What trees and networks share: coded features, links, inner samples and importances."""
